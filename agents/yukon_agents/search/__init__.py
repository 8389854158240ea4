"""Fair search. A search is a function `search(root, evaluator, budget)` that returns `ranked(root.plans, ...)`."""
