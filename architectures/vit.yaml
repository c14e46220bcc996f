# A vision transformer. Its rows are the patches and the class token of each image.
keys:
  hidden_size: 768
  num_hidden_layers: 12
  num_attention_heads: 12
  intermediate_size: 3072
  image_size: 224
  patch_size: 16
  num_channels: 3
  qkv_bias: true
  num_labels: named_labels
  named_labels: {from: id2label, length: true, default: 0}
values:
  heads: {value: num_attention_heads, ranks: tp, what: the number of attention heads}
  head_dim: hidden_size / num_attention_heads
  mlp_width: {value: intermediate_size, ranks: tp, what: the intermediate size}
  length: (image_size / patch_size) * (image_size / patch_size) + 1
  rows: "tokens ? tokens : images * length"
  sequences: ceil_div(rows, length)
  queries: ceil_div(rows, sequences)
layers:
  patches:
    kind: conv
    repeat: 1
    rows: sequences
    n: hidden_size
    k: num_channels
    bias: true
    fields: >-
      size=<image_size>x<image_size> filter=<patch_size>x<patch_size>
      stride=<patch_size>x<patch_size>
  qkv: {rows: rows, n: 3 * heads * head_dim, k: hidden_size, bias: qkv_bias}
  attention-scores: {kind: scores, batch: heads * sequences, rows: queries, n: length, k: head_dim}
  attention-values: {kind: values, batch: heads * sequences, rows: queries, n: head_dim, k: length}
  attention-output: {rows: rows, n: hidden_size, k: heads * head_dim, bias: true}
  up: {rows: rows, n: mlp_width, k: hidden_size, bias: true}
  down: {rows: rows, n: hidden_size, k: mlp_width, bias: true}
  classifier:
    kind: plain
    repeat: 1
    when: num_labels
    rows: sequences
    n: num_labels
    k: hidden_size
    bias: true
left_out:
  the pooler and task head, if there are any: "!num_labels"
harmless: ["pooler_*"]
