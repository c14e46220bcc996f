extends: bert
