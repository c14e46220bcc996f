# MiMo-7B is a Qwen2 with a layer for speculative decoding, as in vLLM's mimo.py.
extends: qwen2
