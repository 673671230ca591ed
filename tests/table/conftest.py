import datetime

import pytest
import xlsxwriter


@pytest.fixture
def saved(tmp_path):
    def save(content):
        path = tmp_path / "t.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def workbook(tmp_path):
    """Each sheet is a list of rows. One whose name begins with _ is hidden."""

    def save(**sheets):
        path = tmp_path / "t.xlsx"
        with xlsxwriter.Workbook(path) as book:
            dated = book.add_format({"num_format": "yyyy-mm-dd hh:mm"})
            timed = book.add_format({"num_format": "hh:mm:ss"})
            formats = {datetime.datetime: dated, datetime.date: dated, datetime.time: timed}
            for name, rows in sheets.items():
                sheet = book.add_worksheet(name)
                for r, row in enumerate(rows):
                    for c, cell in enumerate(row):
                        if isinstance(cell, tuple):  # a formula and its stored value
                            sheet.write_formula(r, c, cell[0], None, cell[1])
                        else:
                            sheet.write(r, c, cell, formats.get(type(cell)))
                if name.startswith("_"):
                    sheet.hide()
                else:
                    sheet.activate()
        return path

    return save
