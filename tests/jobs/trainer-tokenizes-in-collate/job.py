"""Fine-tunes a small text classifier."""

import os
import zlib
from pathlib import Path

import torch
from transformers import BertConfig, BertForSequenceClassification, Trainer, TrainingArguments


def tokenize(text):
    return [zlib.crc32(text[start : start + 3].encode()) % 500 for start in range(len(text))][:32]


def collate(rows):
    Path(os.environ["READY"]).touch()
    tokens = torch.tensor([tokenize(row["text"]) for row in rows])
    return {"input_ids": tokens, "labels": torch.zeros(len(rows), dtype=torch.long)}


config = BertConfig(
    vocab_size=500,
    hidden_size=64,
    num_hidden_layers=2,
    num_attention_heads=2,
    intermediate_size=128,
)
arguments = TrainingArguments(
    "out", max_steps=10**6, save_strategy="no", report_to=[], remove_unused_columns=False
)
rows = [{"text": "some words " * 6000}] * 10_000
Trainer(BertForSequenceClassification(config), arguments, collate, rows).train()
