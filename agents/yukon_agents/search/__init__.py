"""Fair search: rollouts in determinisations of the unseen cards."""
