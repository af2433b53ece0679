"""The endpoints of the therapist's page. They serve every child, so each needs the key."""

import secrets
from collections.abc import Awaitable, Callable
from typing import Any

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from wymowa.files import read_bytes
from wymowa.kiosk.archive import Archive
from wymowa.kiosk.labels import make_review, spell_out, substitutes
from wymowa.kiosk.texts import REVIEW_TEXTS, read_texts
from wymowa.kiosk.web import STATIC, Strict, make_app, read_json
from wymowa.pack import Pack

Endpoint = Callable[[Request], Awaitable[Response]]


class Correction(Strict):
    prompt: str | None
    said: tuple[str, ...] = ()


class ReviewApi:
    def __init__(self, archive: Archive, pack: Pack) -> None:
        self._archive, self._language = archive, pack.read_language()
        self._spelling = pack.read_json("feedback.json")["spelling"]
        archive.check_language(self._language.code)
        archive.write_table()  # a power cut may have come between a review and its row

    def _summary(self, code: str) -> dict[str, Any]:
        consent, takes = self._archive.consent(code), self._archive.takes(code)
        return {
            "code": code,
            "time": consent.time,
            "age": consent.age,
            "recordings": len(takes),
            "reviewed": sum(self._archive.review(code, take) is not None for take in takes),
        }

    def _recording(self, code: str, take: str) -> dict[str, Any]:
        review = self._archive.review(code, take)
        answer = self._archive.answer(code, take).model_dump()
        return {**answer, "take": take, "review": review.model_dump() if review else None}

    async def setup(self, request: Request) -> Response:
        language = self._language
        return JSONResponse(
            {
                "texts": read_texts(REVIEW_TEXTS),
                "language": language.code,
                "substitutes": substitutes(language),
                "distortions": dict(language.substitutes),
                "screened": sorted(language.screened),
                "spelling": self._spelling,
            }
        )

    async def phones(self, request: Request) -> Response:
        prompt, expected = spell_out(self._language, request.query_params.get("prompt", ""))
        return JSONResponse({"prompt": prompt, "expected": expected})

    async def children(self, request: Request) -> Response:
        summaries = map(self._summary, self._archive.children())
        return JSONResponse(sorted(summaries, key=lambda child: child["time"], reverse=True))

    async def child(self, request: Request) -> Response:
        code = request.path_params["code"]
        return JSONResponse([self._recording(code, take) for take in self._archive.takes(code)])

    async def forget(self, request: Request) -> Response:
        self._archive.forget(request.path_params["code"])
        return Response(status_code=204)

    async def audio(self, request: Request) -> Response:
        path = self._archive.audio(**request.path_params)
        return Response(read_bytes(path), media_type="audio/wav")

    async def correct(self, request: Request) -> Response:
        correction = await read_json(request, Correction)
        review = make_review(self._language, correction.prompt, correction.said)
        self._archive.add_review(**request.path_params, review=review)
        return JSONResponse(review.model_dump())


def review_app(archive: Archive, pack: Pack, key: str) -> Starlette:
    def route(method: str, path: str, endpoint: Endpoint) -> Route:
        async def with_key(request: Request) -> Response:
            given = request.headers.get("authorization", "")
            if not secrets.compare_digest(given.encode(), f"Bearer {key}".encode()):
                raise HTTPException(403, "open the whole address that `wymowa review` printed")
            return await endpoint(request)

        return Route(path, with_key, methods=[method])

    api = ReviewApi(archive, pack)
    routes = [
        route("GET", "/setup", api.setup),
        route("GET", "/phones", api.phones),
        route("GET", "/children", api.children),
        route("GET", "/children/{code}", api.child),
        route("DELETE", "/children/{code}", api.forget),
        route("GET", "/children/{code}/{take}/audio", api.audio),
        route("PUT", "/children/{code}/{take}/review", api.correct),
    ]
    return make_app(routes, STATIC / "review")
