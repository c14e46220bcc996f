# The name of the class, Step3p7FlashForCausalLM.
extends: step3p5
