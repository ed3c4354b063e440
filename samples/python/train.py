"""Trains a stack filter on clean images and synthetic noise, and says what to expect of it."""

import argparse

import cellmat
import cv2

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("images", nargs="+")
parser.add_argument("-o", "--output", required=True)
parser.add_argument("--noise", default="impulse:0.1")
parser.add_argument("--window", default="3x3")
arguments = parser.parse_args()

trainer = cellmat.StackTrainer(arguments.window, notes={"noise": arguments.noise})
for seed, path in enumerate(arguments.images):
    clean = cv2.imread(path)
    if clean is None:
        parser.error(f"cannot read {path}")
    trainer.add(clean, cellmat.add_noise(clean, arguments.noise, seed=seed))

for name, score in trainer.evaluate().items():
    print(f"{name}: {score.psnr:.1f} dB")
trainer.train().save(arguments.output)
