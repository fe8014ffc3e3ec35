"""Public pretrained encoders: their files, their word pieces and their forward passes."""
