# MiniMax-M3. Layers with sparse attention project their indexer's queries and key along with qkv.
extends: [parts/attention, parts/experts]
keys:
  hidden_size: 6144
  intermediate_size: 3072
  dense_intermediate_size: 12288
  shared_intermediate_size: 3072
  num_hidden_layers: 60
  num_attention_heads: 64
  num_key_value_heads: 4
  head_dim: 128
  vocab_size: 200064
  num_experts: 128
  num_experts_per_tok: 4
  sparse: {from: [mlp_layer_types, moe_layer_freq], default: true}
  indexes:
    from: [layer_types, sparse_attention_config.sparse_attention_freq]
    words: {indexed_attention: 1, minimax_m3_sparse: 1, full_attention: 0}
    default: false
  index_n_heads: {from: [sparse_attention_config.sparse_num_index_heads, index_n_heads], default: 4}
  index_head_dim: {from: [sparse_attention_config.sparse_index_dim, index_head_dim], default: 128}
values:
  activation: 5
  index_heads:
    value: "tp % index_n_heads == 0 ? tp : index_n_heads"
    ranks: "indexes ? tp : 1"
    what: the number of index heads
  qkv_width: (heads + 2 * kv_heads) * head_dim + indexes * (index_heads + 1) * index_head_dim
  whole_mlp_width: dense_intermediate_size
  moe_intermediate_size: intermediate_size
  whole_shared_width: shared_intermediate_size
texts:
  moe: <block>.block_sparse_moe
layers:
  expert-gate-up: {modules: [<routed>.0.w1, <routed>.0.w3]}
  expert-down: {modules: <routed>.0.w2}
harmless: [moe_intermediate_size, n_shared_experts, index_block_size]
