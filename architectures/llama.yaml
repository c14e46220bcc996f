extends: [parts/attention, parts/mlp]
