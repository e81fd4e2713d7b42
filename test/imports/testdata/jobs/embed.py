"""Rank vectors by their likeness."""

import torch
from sentence_transformers import util
from transformers import BertConfig, BertModel


def main() -> None:
    config = BertConfig(vocab_size=8, hidden_size=4, num_hidden_layers=1, num_attention_heads=1)
    vectors = BertModel(config)(torch.tensor([[1, 2]])).last_hidden_state[0]
    print(util.cos_sim(vectors, vectors))


if __name__ == "__main__":
    main()
