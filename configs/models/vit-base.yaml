name: vit-base
description: ViT-B/16 on images of 224x224, with a head for 1000 classes.

problems:
  - model:
      model_type: vit
      num_hidden_layers: 12
      hidden_size: 768
      num_attention_heads: 12
      intermediate_size: 3072
      image_size: 224
      patch_size: 16
      num_channels: 3
      num_labels: 1000
    dtype: f16
    batch: [1, 64]
