"""The imports of a fine-tuning script."""

import torch
from accelerate import Accelerator
from datasets import load_dataset
from peft import LoraConfig
from transformers import AutoModelForCausalLM, AutoTokenizer, Trainer

__all__ = ["Accelerator", "AutoModelForCausalLM", "AutoTokenizer", "LoraConfig", "Trainer", "load_dataset", "torch"]
