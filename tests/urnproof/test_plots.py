import pytest
from matplotlib.figure import Figure

import urnproof
from urnproof.plots import figure


@pytest.fixture
def drawn(monkeypatch):
    """The figures that were saved. Rendering them is the slow part, and is left out."""
    figures = []
    monkeypatch.setattr(Figure, "savefig", lambda self, *_, **__: figures.append(self))
    return figures


def labels(axes):
    return [text.get_text() for text in axes.get_legend().get_texts()]


def test_the_bars_are_the_exact_law(cli, drawn, tmp_path):
    assert cli("law", "K", "-p", "hoppe(1)", "-n", 3, "--plot", tmp_path / "k.png").code == 0
    assert [bar.get_height() for bar in drawn[0].axes[0].patches] == [1 / 3, 1 / 2, 1 / 6]


def test_a_spectrum_has_logarithmic_axes_and_all_three_series(drawn, tmp_path):
    urnproof.simulate("shape", "simon(u=1/2)", 3000, runs=3, seed=1, plot=tmp_path / "s.pdf")
    (axes,) = drawn[0].axes
    assert (axes.get_xscale(), axes.get_yscale()) == ("log", "log")
    assert labels(axes) == ["exact", "limit: Yule's law, ρ = 2", "simulated, ± 2 standard errors"]


@pytest.mark.parametrize(
    ("what", "process", "name"),
    [
        ("Z(2)", "hoppe(theta=3)", "Poisson(1.5)"),
        ("N(1)", "polya(a=[4, 6], delta=2)", "Beta(2, 3)"),
    ],
)
def test_a_count_is_drawn_near_its_limit(what, process, name, drawn, tmp_path):
    urnproof.law(what, process, 30, plot=tmp_path / "z.svg")
    axes = drawn[0].axes[0]
    assert any(name in label for label in labels(axes))
    bars = [bar.get_height() for bar in axes.patches]
    assert list(axes.lines[0].get_ydata()) == pytest.approx(bars, abs=0.15 * max(bars))


def test_a_symbolic_law_is_not_plotted(cli, tmp_path):
    run = cli("law", "K", "-p", "hoppe", "-n", 3, "--plot", tmp_path / "k.png")
    assert (run.code, list(tmp_path.iterdir())) == (2, [])


def test_the_same_seed_writes_the_same_file(tmp_path):
    for name in "ab":
        urnproof.simulate("K", "hoppe(1)", 3, runs=9, seed=1, plot=tmp_path / f"{name}.svg")
    assert (tmp_path / "a.svg").read_bytes() == (tmp_path / "b.svg").read_bytes()
    assert b"<svg" in (tmp_path / "a.svg").read_bytes()


def test_a_figure_that_fails_to_render_leaves_the_old_file(tmp_path):
    (path := tmp_path / "old.svg").write_text("old")
    with pytest.raises(ValueError, match="nosuch"), figure(path) as axes:
        axes[0].set_title(r"$\nosuch$")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]
