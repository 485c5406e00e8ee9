"""Finds the code behind a message. Usage: agent.py BINARY MESSAGE [FLAG FOR rea mcp]..."""

import asyncio
import os
import sys

from mcp import Client, StdioServerParameters


class ReaError(Exception):
    pass


async def call(rea, tool, **arguments):
    reply = await rea.call_tool(tool, arguments)
    if reply.is_error:
        raise ReaError(reply.content[0].text)
    return reply.structured_content


async def explain(rea, binary, message):
    await call(rea, "open_binary", path=binary)
    trace = await call(rea, "trace_feature", query=message)
    places = [use["containing_procedure"] for use in trace["result"]["references"]]
    function = next(place["procedure"]["name"] for place in places if place["found"])
    callers = await call(rea, "procedure_callers", procedure=function)
    names = ", ".join(caller["name"] for caller in callers["result"])
    return f"{function} uses it, and is called by {names or 'no function'}. See {callers['evidence_id']}."


def server(*flags):
    return Client(StdioServerParameters(command="rea", args=["mcp", "--compact", *flags], env=dict(os.environ)))


async def main(binary, message, *flags):
    async with server(*flags) as rea:
        try:
            print(await explain(rea, binary, message))
        except ReaError as error:
            return error


if __name__ == "__main__":
    sys.exit(asyncio.run(main(*sys.argv[1:])))
