"""Outputs and gradients against PyTorch's, on every instruction set, and weights both ways."""

import json
import runpy
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file, save_file

NETWORKS = runpy.run_path(str(Path(__file__).parents[2] / "examples" / "torch_networks.py"))
TOLERANCE = 1e-5

torch.set_num_threads(1)


def scaled_samples(network, count):
    network.mean.normal_()
    network.deviation.uniform_(0.5, 2)
    return network.mean + network.deviation * torch.randn(count, len(network.mean))


def results_by_instruction_set(probe, network, samples, kind, settings):
    tensors = {f"network.{name}": tensor for name, tensor in network.state_dict().items()}
    metadata = {"kind": kind, "settings": json.dumps(settings)}
    save_file(tensors | {"samples": samples}, probe.folder / "in", metadata)
    names = probe().stdout.split()
    assert names
    for name in names:
        probe(name, "in", "out")
        yield name, load_file(probe.folder / "out")


def assert_same(results, network, outputs, loss, count):
    """The network holds the gradient of the mean loss; the probe gives that of the sum."""
    assert (results["outputs"] - outputs.flatten()).abs().max() < TOLERANCE
    assert abs(results["loss"] / count - loss) < TOLERANCE
    for name, parameter in network.named_parameters():
        error = (results[f"gradient.{name}"] / count - parameter.grad).abs().max()
        # Relative, since whole tensors of gradients are smaller than the tolerance.
        assert error < TOLERANCE * min(1, parameter.grad.abs().max() + 1e-4), name


@pytest.mark.parametrize("architecture", NETWORKS["ARCHITECTURES"])
@pytest.mark.parametrize(
    ("window", "horizon", "channels", "units", "layers", "gain"),
    [(25, 5, 6, 64, 1, 1), (11, 3, 17, 22, 3, 2), (18, 1, 1, 6, 1, 3), (8, 2, 6, 136, 2, 1)],
)
def test_forecasters_match(program, architecture, window, horizon, channels, units, layers, gain):
    torch.manual_seed(units)
    shape = {"channels": channels, "horizon": horizon, "units": units, "layers": layers}
    network = NETWORKS["Forecaster"](architecture, kernel=2 + layers, **shape)
    for parameter in network.parameters():
        parameter.data *= gain
    count = 19
    samples = scaled_samples(network, window + horizon + count - 1)
    forecasts = network.double()(samples.double().unfold(0, window, 1).transpose(1, 2))
    targets = samples[window:].unfold(0, horizon, 1).transpose(1, 2)
    loss = ((forecasts[:count] - targets) / network.deviation).abs().mean()
    loss.backward()

    settings = {"window": window, "horizon": horizon}
    for _, results in results_by_instruction_set(
        program("nn_probe"), network, samples, "forecaster", settings
    ):
        assert_same(results, network, forecasts, loss, count)
        int8_error = (results["int8"].view_as(forecasts) - forecasts) / network.deviation
        assert 0 < int8_error.abs().mean() < 0.005
        ours = {k.removeprefix("network."): v for k, v in results.items() if "network." in k}
        loaded = NETWORKS["Forecaster"](architecture, kernel=2 + layers, **shape)
        loaded.load_state_dict(ours, strict=True)
        assert all(v.equal(network.state_dict()[k].float()) for k, v in loaded.state_dict().items())


@pytest.mark.parametrize(
    "settings", [{}, {"layers": 0}, {"convolutions": 3}, {"convolutions": 2, "filters": 21}]
)
def test_classifiers_match(program, settings):
    torch.manual_seed(1)
    network = NETWORKS["Classifier"](11, **settings)
    count = 13
    samples = scaled_samples(network, network.window + count - 1)
    logits = network(samples[None])[0]
    labels = torch.arange(count) % 2.0
    loss = torch.nn.functional.binary_cross_entropy_with_logits(logits[-count:], labels)
    loss.backward()
    for _, results in results_by_instruction_set(
        program("nn_probe"), network, samples, "classifier", settings
    ):
        assert_same(results, network, logits, loss, count)


@pytest.mark.parametrize("dtype", [torch.float32, torch.float16, torch.bfloat16])
def test_narrow_floats_are_read_exactly(program, dtype):
    torch.manual_seed(2)
    network = NETWORKS["Forecaster"](units=8)
    network.head.weight.data *= torch.logspace(-8, 2, 8)
    samples = scaled_samples(network, 30)
    _, results = next(
        results_by_instruction_set(
            program("nn_probe"), network.to(dtype), samples, "forecaster", {}
        )
    )
    for name, tensor in network.state_dict().items():
        assert results[f"network.{name}"].equal(tensor.float())


def test_weights_pass_through_a_guard_file_and_forecast_as_in_pytorch(cli):
    torch.manual_seed(3)
    network = NETWORKS["Forecaster"]("gru-attention", units=8)
    network.mean[5] = 9.81
    network.deviation.copy_(torch.tensor([0.02, 0.02, 0.02, 0.3, 0.3, 0.3]))
    samples = network.mean + network.deviation * torch.randn(12000, 6)
    rows = (",".join(map(str, [i / 100, *row])) for i, row in enumerate(samples.tolist()))
    (cli.folder / "imu.csv").write_text("\n".join(["time,wx,wy,wz,ax,ay,az", *rows]) + "\n")
    save_file(network.state_dict(), cli.folder / "weights.safetensors")

    cli("train", "imu.csv", "--weights", "weights.safetensors", "--out", "guard.safetensors")
    ours = cli.json("detect", "imu.csv", "--guard", "guard.safetensors")["forecast_mae"]["network"]
    tensors = load_file(cli.folder / "guard.safetensors")
    loaded = NETWORKS["Forecaster"]("gru-attention", units=8)
    loaded.load_state_dict(
        {k.removeprefix("forecast."): v for k, v in tensors.items() if k.startswith("forecast.")}
    )
    assert all(v.equal(network.state_dict()[k]) for k, v in loaded.state_dict().items())
    windows = samples.unfold(0, 30, 1).transpose(1, 2)
    with torch.no_grad():
        errors = (loaded(windows[:, :25]) - windows[:, 25:]).abs().mean((0, 1))
    channels = ("wx", "wy", "wz", "ax", "ay", "az")
    assert [ours[name] for name in channels] == pytest.approx(errors.tolist(), rel=1e-3)
