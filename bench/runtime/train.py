"""Train a small network for ROUNDS steps; print the seconds and the last loss."""

import os
import sys
import time

os.environ["CUBLAS_WORKSPACE_CONFIG"] = ":4096:8"

import torch  # type: ignore  # noqa: E402


def main() -> None:
    torch.manual_seed(0)
    torch.use_deterministic_algorithms(True)
    nn = torch.nn
    model = nn.Sequential(
        nn.Conv2d(3, 16, 3), nn.BatchNorm2d(16), nn.ReLU(), nn.Flatten(),
        nn.Linear(16 * 14 * 14, 128), nn.ReLU(), nn.Linear(128, 10),
    ).cuda()
    optimizer = torch.optim.Adam(model.parameters())
    images = torch.randn(64, 3, 16, 16).pin_memory()
    labels = torch.randn(64, 10).cuda()

    def train(steps: int) -> float:
        for _ in range(steps):
            optimizer.zero_grad()
            loss = nn.functional.mse_loss(model(images.cuda(non_blocking=True)), labels)
            loss.backward()
            optimizer.step()
        return float(loss.item())

    train(20)
    start = time.perf_counter()
    last = train(int(sys.argv[1]))
    print(time.perf_counter() - start, last.hex(), 0)


if __name__ == "__main__":
    main()
