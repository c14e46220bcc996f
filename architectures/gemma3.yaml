extends: gemma2
keys:
  vocab_size: 262208
