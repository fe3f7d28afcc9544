import errno

from failtrail.model.errors import FilesNotLoaded


def test_prefect_hears_of_a_full_disk_but_not_of_a_files_name():
    # Prefect is slow to import, and every worker collects this file.
    from failtrail.flows.scheduled.tasks import _for_prefect

    assert str(_for_prefect(OSError(errno.ENOSPC, "No space left on device"))) == "No space left on device."
    assert "Margarethe" not in str(_for_prefect(FilesNotLoaded("Margarethe.csv: it has no header")))
