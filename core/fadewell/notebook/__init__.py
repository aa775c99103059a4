"""Tables and plots for Jupyter. pandas and matplotlib load on first use."""

from fadewell.notebook.frames import to_dataframe
from fadewell.notebook.network import plot_graph
from fadewell.notebook.plots import plot_curve, plot_levels

__all__ = ["plot_curve", "plot_graph", "plot_levels", "to_dataframe"]
