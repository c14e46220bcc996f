extends: minimax_m3_vl
