"""Drives rea with the official Python MCP client: open, ask, save, reopen, replay.

Usage: client.py REA BINARY SNAPSHOT. It prints what it was told, as JSON.
"""

import asyncio
import json
import os
import sys

from mcp import Client, StdioServerParameters

rea, binary, snapshot = sys.argv[1:]
server = StdioServerParameters(command=rea, args=["mcp"], env=dict(os.environ))


async def call(client, tool, **arguments):
    reply = await client.call_tool(tool, arguments)
    return json.loads(reply.content[0].text) if reply.is_error else reply.structured_content


async def main():
    told = {}
    # The first server is greeted with initialize, and the second as the client prefers.
    async with Client(server, mode="legacy") as client:
        told["tools"] = [tool.name for tool in (await client.list_tools()).tools]
        told["opened"] = await call(client, "open_binary", path=binary)
        told["asked"] = await call(client, "analyze_function", procedure="_percent_change")
        told["refused"] = await call(client, "analyze_function", procedure="_percent_chnage")
        told["saved"] = await call(client, "close_binary", snapshot_path=snapshot)
    async with Client(server) as client:
        told["reopened"] = await call(client, "open_binary", path=binary, snapshot_path=snapshot)
        told["replayed"] = await call(client, "analyze_function", procedure="_percent_change")
    json.dump(told, sys.stdout)


asyncio.run(main())
