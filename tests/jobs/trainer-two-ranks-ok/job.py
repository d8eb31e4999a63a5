"""Fine-tunes a small text classifier."""

import os
from pathlib import Path

import torch
from transformers import BertConfig, BertForSequenceClassification, Trainer, TrainingArguments


def collate(rows):
    Path(os.environ["READY"]).touch()
    return {
        "input_ids": torch.randint(500, (len(rows), 64)),
        "labels": torch.zeros(len(rows), dtype=torch.long),
    }


config = BertConfig(
    vocab_size=500,
    hidden_size=128,
    num_hidden_layers=2,
    num_attention_heads=2,
    intermediate_size=512,
)
arguments = TrainingArguments(
    "out",
    max_steps=10**6,
    save_strategy="no",
    report_to=[],
    remove_unused_columns=False,
    use_cpu=True,
    ddp_backend="gloo",
)
Trainer(BertForSequenceClassification(config), arguments, collate, [{"text": ""}] * 100_000).train()
