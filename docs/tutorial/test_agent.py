import os
import unittest
from unittest import mock

import agent

REPLAY = ["--provider", "replay", "--transcript", "recordings"]


class AgentTest(unittest.IsolatedAsyncioTestCase):
    async def test_finds_the_function_behind_a_message(self):
        async with agent.server(*REPLAY) as rea:
            answer = await agent.explain(rea, "ledger-1.0", "excellent")
        self.assertIn("FUN_001011df uses it, and is called by main.", answer)

    @mock.patch.dict(os.environ, REA_REPLAY_FAULTS="procedure_callers=fail")
    async def test_does_not_guess_when_the_provider_fails(self):
        async with agent.server(*REPLAY) as rea:
            with self.assertRaisesRegex(agent.ReaError, "execution_failure"):
                await agent.explain(rea, "ledger-1.0", "excellent")
