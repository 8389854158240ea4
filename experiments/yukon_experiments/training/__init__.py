"""Training networks, by PPO or by imitation."""
