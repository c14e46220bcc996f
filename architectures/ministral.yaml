extends: mistral
