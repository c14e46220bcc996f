extends: cohere
