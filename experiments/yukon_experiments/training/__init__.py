"""PPO training."""
