"""A curriculum: card-net starts with every card face up, and plays the real game from halfway on."""

from yukon_experiments import TrainConfig, Training, train


def hide_more_cards(training: Training) -> None:
    """Turn more cards face down as the run goes on. This depends only on its progress, so it survives a resume."""
    face_down = min(6, int(12 * training.share_done))
    if face_down != training.env.face_down:
        training.env.face_down = face_down  # this applies from each game's next deal
        print(f"After {training.steps:,} steps: at most {face_down} face-down cards a column")


def main(out: str = "runs/curriculum", steps: int = 1_000_000, games: int = 128, evaluation_games: int = 1000) -> None:
    """Train with the curriculum, and print the win rate."""
    config = TrainConfig(out=out, policy="card-net", steps=steps, games=games, evaluation_games=evaluation_games)
    print(f"It wins {train(config, callbacks=[hide_more_cards]).win_rate:.1%} of real games.")


if __name__ == "__main__":
    main()
