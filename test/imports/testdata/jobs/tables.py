"""Sum up a table of samples."""

import numpy as np
import pandas as pd
import pyarrow as pa


def main() -> None:
    print(pd.DataFrame({"x": np.arange(4)}).sum(), pa.table({"x": [1]}).num_rows)


if __name__ == "__main__":
    main()
