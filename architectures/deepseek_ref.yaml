# The name under which SGLang publishes DeepSeek-V4.
extends: deepseek_v4
