# For a family that takes any convolution as it lies. On Hopper, those that lower it are much faster
# where they apply, so a family tries only its `few` there.
op: conv
extends: [../../common/any_layout.yaml, ../../common/conv_on_hopper.yaml]

worth_trying:
  - few || !hopper_lowers
