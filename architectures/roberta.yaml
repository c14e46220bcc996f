extends: bert
keys:
  vocab_size: 50265
