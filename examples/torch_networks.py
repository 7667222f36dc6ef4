"""truekeel's networks in PyTorch. Their state dicts and truekeel's tensors are interchangeable."""

import torch
from torch import Tensor, nn

ARCHITECTURES = ("gru", "gru-attention", "lstm", "bi-lstm", "bi-lstm-attention", "conv-bi-lstm")


class Attention(nn.Module):
    def __init__(self, values: int, units: int) -> None:
        super().__init__()
        self.key = nn.Linear(values, units)
        self.query = nn.Linear(units, units)
        self.score = nn.Linear(units, 1, bias=False)

    def forward(self, keys: Tensor, values: Tensor, hidden: Tensor) -> Tensor:
        scores = self.score(torch.tanh(keys + self.query(hidden)[:, None]))
        return scores.softmax(1).transpose(1, 2) @ values


class Forecaster(nn.Module):
    """From (batch, window, channels) to (batch, horizon, channels), both in the samples' units."""

    def __init__(
        self,
        architecture: str = "gru",
        *,
        channels: int = 6,
        horizon: int = 5,
        units: int = 64,
        layers: int = 1,
        kernel: int = 3,
        dropout: float = 0,
    ) -> None:
        super().__init__()
        if architecture not in ARCHITECTURES:
            raise ValueError(f"architecture must be one of {ARCHITECTURES}")
        cell = nn.GRU if "gru" in architecture else nn.LSTM
        self.horizon = horizon
        self.directions = 2 if "bi-" in architecture else 1
        self.convolution = nn.Conv1d(channels, units, kernel) if "conv" in architecture else None
        self.encoder = cell(
            units if self.convolution else channels,
            units,
            layers,
            batch_first=True,
            dropout=dropout if layers > 1 else 0,
            bidirectional=self.directions == 2,
        )
        width = self.directions * units
        self.attention = Attention(width, units) if "attention" in architecture else None
        self.decoder = cell(width, units, batch_first=True)
        self.dropout = nn.Dropout(dropout)
        self.head = nn.Linear(units, channels)
        self.mean = nn.Buffer(torch.zeros(channels))
        self.deviation = nn.Buffer(torch.ones(channels))

    def forward(self, window: Tensor) -> Tensor:
        return self.mean + self.deviation * self.standardised((window - self.mean) / self.deviation)

    def standardised(self, x: Tensor) -> Tensor:
        if self.convolution:
            x = self.convolution(x.transpose(1, 2)).relu().transpose(1, 2)
        values, final = self.encoder(x)
        is_lstm = isinstance(final, tuple)
        top = (final[0] if is_lstm else final)[-self.directions :]
        state = (top[:1], final[1][-self.directions :][:1]) if is_lstm else top[:1]
        if self.attention:
            keys = self.attention.key(values)
            hidden, steps = top[0], []
            for _ in range(self.horizon):
                output, state = self.decoder(self.attention(keys, values, hidden), state)
                hidden = output[:, 0]
                steps.append(output)
            decoded = torch.cat(steps, 1)
        else:
            context = top.transpose(0, 1).flatten(1)
            decoded, _ = self.decoder(context[:, None].expand(-1, self.horizon, -1), state)
        return self.head(self.dropout(decoded))


class Classifier(nn.Module):
    """From (batch, samples, channels) to a logit for each sample."""

    def __init__(
        self,
        channels: int,
        *,
        convolutions: int = 0,
        kernel: int = 8,
        filters: int = 16,
        layers: int = 2,
        units: int = 32,
    ) -> None:
        super().__init__()
        widths = [channels] + [filters] * convolutions + [units] * layers
        self.window = 1 + (kernel - 1) * (2**convolutions - 1)
        self.convolutions = nn.ModuleList(
            nn.Conv1d(widths[i], filters, kernel, dilation=2**i) for i in range(convolutions)
        )
        self.dense = nn.ModuleList(nn.Linear(width, units) for width in widths[convolutions:-1])
        self.head = nn.Linear(widths[-1], 1)
        self.mean = nn.Buffer(torch.zeros(channels))
        self.deviation = nn.Buffer(torch.ones(channels))

    def forward(self, samples: Tensor) -> Tensor:
        x = ((samples - self.mean) / self.deviation).transpose(1, 2)
        x = nn.functional.pad(x, (self.window - 1, 0), "replicate")
        for convolution in self.convolutions:
            x = convolution(x).relu()
        x = x.transpose(1, 2)
        for layer in self.dense:
            x = layer(x).relu()
        return self.head(x)[..., 0]
