"""A chat API with plain and streamed replies, and a way to be forgotten.

pip install fastapi uvicorn
MODEL=ollama/llama3.2 uvicorn examples.fastapi_app:app
curl -b jar -c jar --json '{"text": "hello"}' localhost:8000/chat
"""

import logging
import os
import secrets
from contextlib import aclosing, asynccontextmanager

from fastapi import FastAPI, Request
from fastapi.responses import JSONResponse, StreamingResponse
from pydantic import BaseModel, Field

from cyrrus import Projector, ProviderError
from cyrrus.providers import from_name

SLIDES = {
    "core_lamp": {"content": "You are the assistant of a small web shop. Be brief."},
    "returns": {"content": "Returns are free for 30 days.", "triggers": ["return", "refund"]},
}
COOKIE = "visitor"


class Question(BaseModel):
    text: str = Field(max_length=8000, pattern=r"\S")


@asynccontextmanager
async def lifespan(app: FastAPI):
    model = from_name(os.environ.get("MODEL", "ollama/llama3.2"))
    async with Projector(SLIDES, llm_call=model) as bot:
        yield {"bot": bot}


app = FastAPI(lifespan=lifespan)


@app.middleware("http")
async def identify(request: Request, call_next):
    """Whoever knows the id can read its facts, so it is a random secret. With logins, use the account."""
    token = request.cookies.get(COOKIE, "")
    if len(token) != 32:
        token = secrets.token_hex(16)
    request.state.session_id = f"visitor:{token}"
    response = await call_next(request)
    response.set_cookie(COOKIE, token, httponly=True, samesite="strict", secure=request.url.scheme == "https")
    return response


@app.exception_handler(ProviderError)
async def model_failed(request: Request, error: ProviderError):
    logging.error("the model call failed: %s", error)
    return JSONResponse({"detail": "The model is unavailable."}, status_code=502)


@app.post("/chat")
async def chat(question: Question, request: Request):
    return {"reply": await request.state.bot.process(question.text, request.state.session_id)}


@app.post("/chat/stream")
async def chat_stream(question: Question, request: Request):
    pieces = request.state.bot.aprocess_stream(question.text, request.state.session_id)
    first = await anext(pieces, "")  # until now, a failure can still set the status

    async def body():
        async with aclosing(pieces):
            yield first
            async for piece in pieces:
                yield piece

    return StreamingResponse(body(), media_type="text/plain")


@app.delete("/chat", status_code=204)
async def forget(request: Request):
    await request.state.bot.forget_session(request.state.session_id)
