"""The rules, and the small searches that follow from them, as compiled kernels that check nothing."""
