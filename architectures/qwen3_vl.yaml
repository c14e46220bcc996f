extends: qwen3
