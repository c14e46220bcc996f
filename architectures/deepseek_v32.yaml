extends: [deepseek_v3, parts/indexer]
