"""`crowdqa verify` recomputes a certificate from its two files."""

from argparse import ArgumentParser
from pathlib import Path

from inference.certification.run import FIRST_METHOD

from ..formats.certificate import read_certificate, read_export, verify
from . import files


def _parser() -> ArgumentParser:
    parser = ArgumentParser(
        "crowdqa verify", description="Recompute a certificate, and fail unless its claim follows."
    )
    parser.add_argument("certificate", type=Path, help="the certificate, as JSON")
    parser.add_argument("export", type=Path, help="its certified export, as CSV")
    return parser


def main(arguments: list[str]) -> None:
    given = _parser().parse_args(arguments)
    with files.plain_errors("verify"):
        certificate = read_certificate(given.certificate.read_bytes())
        verify(certificate, read_export(given.export.read_bytes()))
    counts = certificate.counts
    print(f"Verified. {certificate.claim}")
    print(f"Reviewers checked {counts.checked:,} and corrected {counts.corrected:,}.")
    if certificate.restarts:
        print(f"The risk also covers the attempts abandoned before it: {certificate.restarts:,}.")
    elif certificate.method == FIRST_METHOD and certificate.abandoned:
        print(
            f"Attempts abandoned before it: {certificate.abandoned:,}. Under its method, "
            f"{FIRST_METHOD}, each of them took the whole risk again."
        )
    if certificate.verdicts:
        print(
            f"On {len(certificate.verdicts):,} of those tasks, the certificate's own verdict was "
            f"taken as given. Its rule is this: {certificate.right}"
        )
    print(f"Fingerprint, to compare with the issuer's: {certificate.fingerprint}")
