# Llama-Nemotron, whose search gave each layer its own sizes. It follows vLLM's nemotron_nas.py.
extends: llama
keys:
  skips_attention: {from: block_configs.attention.no_op, default: false}
  linear_attention: {from: block_configs.attention.replace_with_linear, default: false}
  n_heads_in_group: {from: block_configs.attention.n_heads_in_group, default: 1}
  skips_mlp: {from: block_configs.ffn.no_op, default: false}
  linear_mlp: {from: block_configs.ffn.replace_with_linear, default: false}
  ffn_mult: {from: block_configs.ffn.ffn_mult, default: 0.0}
  stated_width: {from: block_configs.ffn.intermediate_size, default: 0}
values:
  attends: "!skips_attention"
  dense: "!skips_mlp"
  all_kv_heads: num_attention_heads / n_heads_in_group
  unrounded_width: 2 * ffn_mult * hidden_size / 3
  whole_mlp_width: "stated_width ? stated_width : round_up(unrounded_width, 256)"
refuse:
  "'replace_with_linear' makes an architecture that we do not know": linear_attention || linear_mlp
