"""Inference beside ONNX Runtime and training beside PyTorch: the same weights, on one thread."""

import io
import itertools
import runpy
import tempfile
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import onnxruntime
import torch
from harness import Row, best_cpu_s, run
from safetensors.torch import save_file

NETWORKS = runpy.run_path(str(Path(__file__).parent.parent / "examples" / "torch_networks.py"))
WINDOW, HORIZON, CHANNELS = 25, 5, 6
UNITS = (8, 16, 32, 64, 128)

torch.set_num_threads(1)


def make(architecture: str, units: int = 64) -> Any:
    torch.manual_seed(0)
    return NETWORKS["Forecaster"](architecture, units=units)


def best_us(call: Callable[[], object]) -> float:
    """Like nn_bench: the least over ten rounds of about 10 ms."""
    calls = max(1, round(0.01 / best_cpu_s(call)))
    return 1e6 * best_cpu_s(lambda: [call() for _ in range(calls)], 10) / calls


def ours_us(network: Any, mode: str | int, instruction_set: str = "best") -> float:
    with tempfile.NamedTemporaryFile() as file:
        save_file(network.state_dict(), file.name)
        return float(run("nn_bench", instruction_set, file.name, mode).stdout)


def onnx_runtime_us(network: Any) -> float:
    """With bound buffers, which leaves the least to Python."""
    window = torch.randn(1, WINDOW, CHANNELS)
    graph = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(network, (window,), graph, input_names=["window"], dynamo=False)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    session = onnxruntime.InferenceSession(graph.getvalue(), options)
    forecast = onnxruntime.OrtValue.ortvalue_from_numpy(torch.zeros(1, HORIZON, CHANNELS).numpy())
    binding = session.io_binding()
    binding.bind_cpu_input("window", window.numpy())
    binding.bind_ortvalue_output(session.get_outputs()[0].name, forecast)
    cost = best_us(lambda: session.run_with_iobinding(binding))
    torch.testing.assert_close(torch.from_numpy(forecast.numpy()), network(window))
    return cost


def pytorch_us(network: Any, batch: int) -> float:
    optimiser = torch.optim.Adam(network.parameters(), fused=True)
    samples = torch.randn(batch, WINDOW + HORIZON, CHANNELS)
    window, target = samples[:, :WINDOW].contiguous(), samples[:, WINDOW:].contiguous()

    def step() -> None:
        optimiser.zero_grad()
        torch.nn.functional.l1_loss(network.standardised(window), target).backward()
        optimiser.step()

    return best_us(step) / batch


def inference(precision: str, least_ratio: float) -> Iterator[Row]:
    network = make("gru")
    ours, peer = ours_us(network, precision), onnx_runtime_us(network)
    yield Row(f"gru-{precision}", ours, "us/sample", peer, "ONNX Runtime", least_ratio)


def training() -> Iterator[Row]:
    for architecture in NETWORKS["ARCHITECTURES"]:
        for batch in (8, 64, 128):
            network = make(architecture)
            ours, peer = ours_us(network, batch), pytorch_us(network, batch)
            least_ratio = 2 if "gru" in architecture else 1.3
            name = f"training {architecture} batch {batch}"
            yield Row(name, ours, "us/window", peer, "PyTorch", least_ratio)


def inference_sizes() -> Iterator[Row]:
    """ONNX Runtime keeps its best instructions when ours are held to AVX2."""
    for architecture, units in itertools.product(NETWORKS["ARCHITECTURES"], UNITS):
        network = make(architecture, units)
        ours, peer = ours_us(network, "float"), onnx_runtime_us(network)
        note = f"int8 {ours_us(network, 'int8'):.3g}"
        if torch.backends.cpu.get_cpu_capability() == "AVX512":
            note += f", AVX2 {ours_us(network, 'float', 'AVX2'):.3g}"
        yield Row(f"{architecture}-{units}", ours, "us/sample", peer, "ONNX Runtime", note=note)


def training_sizes() -> Iterator[Row]:
    """At batch 64. If PyTorch is held to AVX2, so are we."""
    instruction_set = "AVX2" if torch.backends.cpu.get_cpu_capability() == "AVX2" else "best"
    for architecture, units in itertools.product(NETWORKS["ARCHITECTURES"], UNITS):
        network = make(architecture, units)
        ours, peer = ours_us(network, 64, instruction_set), pytorch_us(network, 64)
        yield Row(f"training {architecture}-{units}", ours, "us/window", peer, "PyTorch")


BENCHMARKS = {
    "gru-float": lambda: inference("float", 4),
    "gru-int8": lambda: inference("int8", 12),
    "training": training,
    "inference-sizes": inference_sizes,
    "training-sizes": training_sizes,
}
