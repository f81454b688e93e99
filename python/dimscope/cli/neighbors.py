"""Find the k nearest neighbours of every row, and save them for later runs.

Give the graph to another command with --graph. It keeps its metric, period and scaling, and is
refused beside any other data. A file named *.graph can also stand in for FILE, where the method
needs no coordinates.

examples:
  dimscope neighbors embeddings.npy -k 50 -o embeddings.graph
  dimscope local embeddings.npy --graph embeddings.graph -o lid.csv
"""

import argparse

from dimscope import neighbors
from dimscope.cli import inputs, options
from dimscope.cli.terminal import print_notes
from dimscope.io.atomic import check_output
from dimscope.registry import GLOBAL_ONLY


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help=options.FILE_HELP)
    parser.add_argument(
        "-k", metavar="N", type=int, required=True, help="neighbours per row, not counting itself"
    )
    parser.add_argument("-o", "--output", metavar="GRAPH", required=True, help="where to save the graph")
    options.add_file_options(parser, graph=False)
    options.add_common_options(parser, without=GLOBAL_ONLY)


def run(arguments: argparse.Namespace) -> None:
    check_output(arguments.output, inputs.input_paths(arguments))
    table = inputs.read_table(arguments.file, arguments)
    print_notes(table.notes)
    graph = inputs.call(neighbors, table, arguments, k=arguments.k)
    graph.save(arguments.output)
    print(f"Wrote {arguments.output}: {graph.k} neighbours for each of {len(graph):,} rows")
