"""The rules, and the searches that follow from them, as kernels that check nothing."""
