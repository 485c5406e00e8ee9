"""Drives rea on Ghidra with the official Python MCP client. It prints what it saw, as JSON.

Usage: ghidra_client.py REA retry BINARY
       ghidra_client.py REA budget BINARY BINARY
"""

import asyncio
import glob
import json
import os
import sys

from mcp import Client, RequestTimeoutError, StdioServerParameters

rea, scenario, *binaries = sys.argv[1:]
server = StdioServerParameters(command=rea, args=["mcp", "--compact", "--provider", "ghidra"], env=dict(os.environ))


async def call(client, tool, timeout=None, on_progress=None, **arguments):
    reply = await client.call_tool(tool, arguments, read_timeout_seconds=timeout, progress_callback=on_progress)
    if reply.is_error:
        raise RuntimeError(reply.content[0].text)
    return reply.structured_content["result"]


async def engines(client):
    return [target["engine"] for target in (await call(client, "binary_session"))["targets"]]


def ghidras():
    """Each Ghidra has a scratch folder of its own for as long as it runs."""
    return set(glob.glob("rea-ghidra-scratch-*", root_dir=os.environ["TMPDIR"]))


async def retry(client):
    await call(client, "open_binary", path=binaries[0])
    meanwhile, started, timeout = [], set(), 5
    while True:
        try:
            code = await call(client, "procedure_pseudo_code", timeout=timeout, procedure="main")
            return {"pseudocode": code, "meanwhile": meanwhile, "ghidras": len(started | ghidras())}
        except RequestTimeoutError:
            meanwhile += await engines(client)
            started |= ghidras()
            if meanwhile[-1]["state"] == "ready":
                timeout *= 2  # a cancelled decompilation starts again, and on a loaded machine would never end


async def budget(client):
    targets, entries, told = [], [], {"progress": []}
    for binary in binaries:
        targets.append((await call(client, "open_binary", path=binary))["target"])
        entries.append((await call(client, "search_procedures", pattern="percent_change"))[0]["address"])
    told["idle"] = await engines(client)
    told["ghidras"] = len(ghidras())

    async def note(_progress, _total, message):
        told["progress"].append(message)

    await call(client, "list_segments", on_progress=note, target=targets[0])
    told["back"] = await engines(client)

    for number, (target, entry) in enumerate(zip(targets, entries)):
        await call(client, "set_address_name", target=target, address=entry, name=f"renamed_{number}")
    await call(client, "open_binary", path=binaries[0])
    told["names"] = [await call(client, "address_name", target=t, address=entry) for t, entry in zip(targets, entries)]
    told["edited"] = await engines(client)
    return told


async def main():
    async with Client(server) as client:
        json.dump(await {"retry": retry, "budget": budget}[scenario](client), sys.stdout)


asyncio.run(main())
