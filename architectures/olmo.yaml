extends: llama
keys:
  vocab_size: 50304
