"""Evaluates with Accelerate."""

import os
from pathlib import Path

import torch
from accelerate import Accelerator

accelerator = Accelerator(cpu=True)


def report_accuracy():
    print(accelerator.gather(torch.ones(4)))


def finish():
    Path(os.environ["READY"]).touch()
    accelerator.wait_for_everyone()


if accelerator.is_main_process:
    report_accuracy()
finish()
