import stand_in_experts

fused_moe_kernel = stand_in_experts.experts


def invoke_fused_moe_kernel(bias, **given):
    stand_in_experts.launch(fused_moe_kernel, bias, False, given)
