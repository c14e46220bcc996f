extends: qwen2_vl
