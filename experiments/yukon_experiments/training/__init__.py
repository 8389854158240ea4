"""Training: PPO, and imitation."""
