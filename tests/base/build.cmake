target_link_options(test_base_progress PRIVATE LINKER:--defsym=clock_gettime=made_up_clock)
