# The name of the class, MiniMaxM3SparseForCausalLM.
extends: minimax_m3_vl
