"""Arrays of CuPy and PyTorch, where there is a GPU; and DLPack's capsules, for which NumPy's arrays stand in."""

import numpy
import pytest
from numpy.testing import assert_array_equal

import lattask
from lattask._fields import dlpack


class Producer:
    """Hands out the capsules of an array, as a library from before DLPack 1 or after would."""

    def __init__(self, array, is_versioned):
        self.array, self.is_versioned = array, is_versioned

    def __dlpack_device__(self):
        return dlpack.CUDA, 0

    def __dlpack__(self, stream, **newer):
        if newer and not self.is_versioned:
            raise TypeError("unexpected keyword")
        return self.array.__dlpack__(**newer)


@pytest.mark.parametrize("is_versioned", [False, True])
def test_capsules_are_read(is_versioned):
    array = numpy.zeros((4, 1, 6), "complex64")
    memory = dlpack.borrow(Producer(array[1:], is_versioned))
    assert (memory.shape, memory.dtype, memory.is_dense) == ((3, 1, 6), array.dtype, True)
    assert dlpack._address(memory.pointer) == array[1:].ctypes.data
    assert not dlpack.borrow(Producer(array[..., ::2], is_versioned)).is_dense
    with pytest.raises(TypeError, match="single or double"):
        dlpack.borrow(Producer(numpy.zeros(2, "float16"), is_versioned))


def test_a_gpu_that_is_not_there_is_an_error(links):
    with pytest.raises(lattask.Error, match="no GPU 99"):
        links.__dlpack__(dl_device=(dlpack.CUDA, 99))


@pytest.fixture
def cupy():
    if lattask.current_runtime().info["gpus"] == 0:
        pytest.skip("needs a GPU")
    return pytest.importorskip("cupy")


@pytest.mark.parametrize("tiles", [(1, 1), (2, 2)])
@pytest.mark.parametrize("precision", ["double", "single"])
@pytest.mark.parametrize("kind", ["scalar", "vector", "spinor", "matrix"])
def test_cupy_sees_what_numpy_sees(cupy, kind, precision, tiles):
    x = lattask.noise(lattask.Lattice((4, 6, 4, 8), tiles=tiles), kind, precision=precision, batch=2)
    array = cupy.from_dlpack(x)
    assert_array_equal(array.get(), numpy.asarray(x), strict=True)
    for view in array, array[::-1], cupy.asfortranarray(array):
        assert_array_equal(numpy.asarray(lattask.field(view, kind, lattice=x.lattice)), view.get())
    assert_array_equal((2 * x).export(array).get(), 2 * numpy.asarray(x))


def test_work_on_another_stream_comes_first(cupy):
    with cupy.cuda.Stream(non_blocking=True):
        array = cupy.zeros((16, 16, 16, 16, 4, 3, 3), complex)
        for _ in range(200):
            array += 1
        assert (numpy.asarray(lattask.gauge(array)) == 200).all()


def test_pytorch_keeps_an_array_beyond_the_runtime(cupy):
    torch = pytest.importorskip("torch")
    with lattask.Runtime():
        u = lattask.Gauge(lattask.Lattice((4, 4, 4, 8))).updated(6.0)
        expected, tensor, legacy = numpy.asarray(u), torch.from_dlpack(u), torch.from_dlpack(u.__dlpack__())
        assert_array_equal(numpy.asarray(lattask.gauge(tensor.mT)), expected.swapaxes(-1, -2))
        assert_array_equal(numpy.asarray(lattask.gauge(tensor.cpu())), expected)
    assert tensor.is_cuda and torch.equal(tensor, legacy)
    assert_array_equal(tensor.cpu().numpy(), expected)


def test_a_runtime_on_cpus_takes_a_gpus_arrays(cupy, links):
    array = cupy.from_dlpack(links)
    with lattask.Runtime(devices="cpu"):
        u = lattask.gauge(array)
        assert u.plaquette() == links.plaquette()
        assert_array_equal(u.export(cupy.empty_like(array)).get(), array.get())
