- operators: Mystery
  when: a_rank > 2 && !mode_other
  defaults: {by: 1, axis: -1}
  outputs: "=a a[:axis] a_last*by; =7 a0 max(b_0,pads_1)"
- {operators: Einsum Softmax, outputs: "a[:]"}
