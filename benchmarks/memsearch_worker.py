"""Runs in memsearch's own environment: a line of JSON in, a line of JSON out."""

import asyncio
import json
import sys
import time
from pathlib import Path

from memsearch import MemSearch


async def serve(vault: Path, model: str, database: str) -> None:
    answers, sys.stdout = sys.stdout, sys.stderr
    memory = MemSearch(
        [vault], embedding_provider="onnx", embedding_model=model, milvus_uri=database
    )
    await memory.index()
    for line in sys.stdin:
        query, limit = json.loads(line)
        started = time.perf_counter()
        hits = await memory.search(query, top_k=limit)
        seconds = time.perf_counter() - started
        spans = [
            (Path(hit["source"]).relative_to(vault).as_posix(), hit["start_line"], hit["end_line"])
            for hit in hits
        ]
        print(json.dumps([spans, seconds]), file=answers, flush=True)
    memory.close()


if __name__ == "__main__":
    asyncio.run(serve(Path(sys.argv[1]).resolve(), sys.argv[2], sys.argv[3]))
