# The name of the class, DeciLMForCausalLM.
extends: nemotron_nas
keys:
  has_blocks: {from: block_configs, length: true, default: 0}
refuse:
  a DeciLM without 'block_configs' is an architecture that we do not know: "!has_blocks"
